"""Where a job starts: addresses, ranges, lists, folders and sitemaps."""
