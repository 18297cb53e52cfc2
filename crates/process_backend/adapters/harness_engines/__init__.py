"""What the bundled adapters and the package `physics_harness` share. It is private to them."""
