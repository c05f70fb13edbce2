//! Finding a task that is ready, and starting one.

use std::rc::Rc;

use hive_protocol::methods::*;
use hive_protocol::{Error, Method};

use crate::features::Handle;
use crate::features::tasks::Board;
use crate::features::tasks::start::{Brief, start};
use crate::fleet::Caller;

impl Handle<Board> for TaskNext {
    async fn handle(self, board: &Rc<Board>, call: &impl Caller) -> Result<NextTask, Error> {
        let TaskNext { start: starts, agent, mode, access, env } = self;
        // The method counts as a read, which any token with the scope `read` may make.
        if starts {
            call.authorize(&TaskStart::CONTRACT)?;
        }
        let next = board
            .first_free(|task| task.status == TaskStatus::Queued && board.check_deps(task).is_ok())
            .await?;
        match next {
            Some(Task { id, .. }) if starts => {
                let request = TaskStart { id, mode, agent, branch: None, workspace_id: None, access, env };
                Ok(NextTask { task: Some(request.handle(board, call).await?.task) })
            }
            task => Ok(NextTask { task }),
        }
    }

    fn result_type(reply: &NextTask) -> &'static str {
        if reply.task.is_some() { "task" } else { "none" }
    }
}

impl Handle<Board> for TaskStart {
    async fn handle(self, board: &Rc<Board>, call: &impl Caller) -> Result<TheTask, Error> {
        let parent = self.env.as_ref().and_then(|env| board.fleet.pane_of(env));
        Ok(TheTask { task: start(board, call, self, Brief { parent, ..Brief::default() }).await? })
    }
}
