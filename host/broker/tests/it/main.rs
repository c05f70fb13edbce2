mod database;
mod files;
mod follow;
mod home;
mod watch;
