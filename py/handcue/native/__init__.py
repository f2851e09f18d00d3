"""The CPython host: images, video and onnxruntime."""
