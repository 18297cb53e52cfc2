//! Plots, the HTML report and the files that CI systems read, drawn from saved results.
