//! Checks that physics engines simulate the model in your URDF, against an exact reference.
