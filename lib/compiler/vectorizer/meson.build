kc_vectorizer_sources = []
