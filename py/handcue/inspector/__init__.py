"""The Streamlit dataset inspector."""
