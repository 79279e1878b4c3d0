"""Long work: its progress, its threads and memory, and the other processes that share it."""
