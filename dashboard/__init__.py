"""Shows Upstander in a browser, as a Streamlit app."""
