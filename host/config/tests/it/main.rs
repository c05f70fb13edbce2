mod paths;
mod settings;
