mod calls;
mod containment;
mod loading;
mod support;
