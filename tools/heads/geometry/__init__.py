"""The head that predicts depth, normals, up and heights from one photo."""
