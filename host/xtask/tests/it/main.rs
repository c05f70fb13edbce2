mod components;
mod dependencies;
mod docs;
mod layout;
mod manifests;
mod names;
mod web;
