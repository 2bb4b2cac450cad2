"""The job folder: its database, settings, journal and exports."""
