"""Speech recognizers: training them, decoding and aligning with them, and writing the results."""
