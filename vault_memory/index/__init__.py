"""The rebuildable index: the only package with SQL for index.db."""
