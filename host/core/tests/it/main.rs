mod authority;
mod rules;
