"""Getting bytes: HTTP, local files, cookies, robots.txt and the address guard."""
