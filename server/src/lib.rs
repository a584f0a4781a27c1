//! The models, the command line and the HTTP server.
