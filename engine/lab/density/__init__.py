"""The feature-density study of Ptaszynski, Eronen and Masui (2017): preprocessings against classifiers."""
