"""The classifiers that researchers train and compare with HSAN."""
