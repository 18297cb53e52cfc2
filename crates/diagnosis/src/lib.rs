//! Checks from single steps which model an engine simulates, and names what differs.
