"""The steps of tools/build_detector.py."""
