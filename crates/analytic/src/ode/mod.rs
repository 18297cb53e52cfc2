//! High-order integration with located events.
