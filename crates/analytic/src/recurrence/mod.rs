//! Textbook recurrences.
