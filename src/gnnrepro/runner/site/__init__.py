"""The static site: results files in, a folder of pages out."""
