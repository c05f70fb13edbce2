mod components;
mod docs;
mod layout;
mod manifests;
mod names;
mod web;
