//! Serving the methods of the registry, a file for each namespace.

mod agent;
mod attach;
mod events;
mod hook;
mod layout;
mod manifest;
mod pane;
mod server;
mod session;
mod spawn;
mod tab;
mod workspace;

use hive_protocol::frame::{self, Request};
use hive_protocol::{Code, Error, Method, methods};
use serde_json::Value;

use crate::connection::Call;

/// Every method in the registry must have this, or the daemon does not compile.
trait Serve: Method {
    async fn serve(self, call: &Call<'_>) -> Result<Self::Reply, Error>;
}

macro_rules! define_dispatch {
    ($($name:literal $params:ident => $result:literal $reply:ident, $access:ident, $scope:ident;)*) => {
        /// The frame that answers a request.
        pub async fn dispatch(call: &Call<'_>, request: Request) -> Vec<u8> {
            let id = request.id.clone();
            let answer = match request.method.as_str() {
                $($name => Box::pin(answer::<methods::$params>(call, request)).await,)*
                other => Err(Code::InvalidRequest.error(format!("unknown method {other:?}")).with("unknown_method", other)),
            };
            answer.unwrap_or_else(|error| frame::encode_error(&id, &error))
        }
    };
}

hive_protocol::for_all_methods!(define_dispatch);

async fn answer<M: Serve>(call: &Call<'_>, request: Request) -> Result<Vec<u8>, Error> {
    if request.auth.is_some() {
        return Err(Code::Forbidden.error("the token is unknown"));
    }
    let params: M = serde_json::from_value(Value::Object(request.params))
        .map_err(|error| Code::InvalidRequest.error(format!("{}: {error}", request.method)))?;
    let reply = params.serve(call).await?;
    let revision = M::CONTRACT.has_revision().then(|| call.daemon.events.sequence());
    Ok(frame::encode_result(&request.id, M::CONTRACT.result, &reply, revision))
}
