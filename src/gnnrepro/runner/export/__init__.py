"""From a test's source to a script that stands alone. No module of the suite is imported here."""
