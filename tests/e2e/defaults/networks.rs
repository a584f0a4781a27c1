//! ONNX files that could be misread.
