"""Gazebo."""
