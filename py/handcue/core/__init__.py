"""Gesture logic that runs in Pyodide and CPython alike: numpy and the standard library only."""
