"""The crawl itself: one coordinator that decides and stores, and visits that fetch and read."""
