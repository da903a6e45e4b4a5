"""What all visitors share: the store, the jobs and their queue, and the uploads."""
