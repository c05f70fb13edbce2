//! Taking a request to its handler.

use std::rc::Rc;

use hive_protocol::frame::{self, Request};
use hive_protocol::registry::{Access, Contract};
use hive_protocol::{Code, Error, Method, methods};
use serde_json::{Map, Value, json};

use super::connection::Call;
use super::daemon::Daemon;
use super::pages::{Pages, Wanted, Whole};
use crate::base::{contained, invalid, off_the_loop, store};
use crate::features::Handle;

/// Every method in the registry must have this, or the daemon does not compile.
pub trait Serve<Part = ()>: Method {
    async fn serve(self, call: &Call<'_>) -> Result<Self::Reply, Error>;

    fn result_type(_: &Self::Reply) -> &'static str {
        Self::CONTRACT.result
    }
}

impl<M: Handle<Part>, Part> Serve<Rc<Part>> for M
where
    Daemon: AsRef<Rc<Part>>,
{
    async fn serve(self, call: &Call<'_>) -> Result<M::Reply, Error> {
        self.handle((**call.daemon).as_ref(), call).await
    }

    fn result_type(reply: &M::Reply) -> &'static str {
        <M as Handle<Part>>::result_type(reply)
    }
}

macro_rules! define_dispatch {
    ($($name:literal $params:ident => $result:literal $reply:ident, $access:ident, $scope:ident;)*) => {
        /// The frame that answers a request.
        pub async fn dispatch(call: &Call<'_>, request: Request) -> Vec<u8> {
            let id = request.id.clone();
            let answer = contained(async { match request.method.as_str() {
                $($name => Box::pin(answer::<methods::$params, _>(call, request)).await,)*
                other => Err(invalid(format!("unknown method {other:?}")).with("unknown_method", other)),
            }}).await;
            let bug = || Err(Code::Internal.error("the request met a bug in hive; the daemon's log says where"));
            answer.unwrap_or_else(bug).unwrap_or_else(|error| frame::encode_error(&id, &error))
        }
    };
}

hive_protocol::for_all_methods!(define_dispatch);

async fn answer<M: Serve<Part>, Part>(call: &Call<'_>, request: Request) -> Result<Vec<u8>, Error> {
    let Request { id, mut params, .. } = request;
    if let Some(token) = &call.token {
        token.authorize(call.fleet, call.door, &M::CONTRACT, &mut params)?;
    }
    check_revision(call, &M::CONTRACT, &mut params)?;
    let (pages, wanted) = (&call.daemon.pages, Wanted::of(&M::CONTRACT, &mut params)?);
    if let Some(whole) = wanted.as_ref().map_or(Ok(None), |wanted| pages.kept_for(wanted))?
        && let Some(wanted) = wanted
    {
        return Box::pin(pages.encode(id, wanted, whole)).await;
    }
    let params: M = serde_path_to_error::deserialize(Value::Object(params))
        .map_err(|error| M::CONTRACT.refuse_params(error))?;
    // A hook's reply is for its agent, which a full disk must not hold up.
    let acknowledges = M::CONTRACT.access == Access::Write && M::CONTRACT != methods::AgentHook::CONTRACT;
    let reply = Box::pin(params.serve(call));
    let reply = if acknowledges { store::acknowledging(reply).await? } else { reply.await? };
    let revision = M::CONTRACT.has_revision().then(|| call.fleet.events.sequence());
    let kind = M::result_type(&reply);
    let Some(wanted) = wanted else { return Ok(frame::encode_result(&id, kind, &reply, revision)) };
    encode_page(pages, id, wanted, (kind, revision), Box::new(move || json!(reply))).await
}

/// Not generic, so that it is compiled once.
async fn encode_page(
    pages: &Pages,
    id: String,
    wanted: Wanted,
    (kind, revision): (&'static str, Option<u64>),
    result: Box<dyn FnOnce() -> Value + Send>,
) -> Result<Vec<u8>, Error> {
    let result = off_the_loop(result).await?.into();
    pages.encode(id, wanted, Whole { kind, result, revision }).await
}

/// Takes `if_revision` out of the parameters.
fn check_revision(
    call: &Call<'_>,
    contract: &Contract,
    params: &mut Map<String, Value>,
) -> Result<(), Error> {
    match params.remove("if_revision").map(|expected| expected.as_u64()) {
        None => Ok(()),
        Some(_) if !contract.takes_if_revision() => Err(contract.refuse_params("it takes no `if_revision`")),
        Some(None) => Err(contract.refuse_params("`if_revision` must be a whole number")),
        Some(Some(expected)) => call.fleet.events.check_revision(expected),
    }
}
