//! Any physics engine as a backend, in a child process.
