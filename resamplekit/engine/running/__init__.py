"""Getting a task done: threads, workers, the progress bar and checkpoints."""
