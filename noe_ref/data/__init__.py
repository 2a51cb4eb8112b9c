"""What models learn from: tasks, the paper's artificial data sets, and published tables."""
