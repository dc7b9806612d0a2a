"""What every feature needs: errors, threads, progress, saved folders and tables."""
