use hive_protocol::Error;
use hive_protocol::methods::{Done, PaneSeen};

use super::Serve;
use crate::server::connection::Call;

impl Serve for PaneSeen {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        call.daemon.find(&self.pane)?.mark_seen();
        Ok(Done {})
    }
}
