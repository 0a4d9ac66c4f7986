//! An agent's row for a chat of a channel, which has the peer's id and name. It goes with its last user.

use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::schema::{DELIVERIES, PEER_LINKS, PEERS, WINDOWS};
use crate::hosts::openclaw::ownership::doomed::Doomed;

const ID: &str = "conversation_id";
/// The rows that depend on a peer's, and would cascade away with it: a table, its link, and whose each is.
const USERS: [(&str, &str, &str); 3] = [
    (PEER_LINKS, ID, "session_id"),
    (WINDOWS, "primary_conversation_id", "session_id"),
    (DELIVERIES, ID, "source_session_key"),
];

pub(super) fn plan(
    plan: &mut Plan,
    doomed: &Doomed,
    known: &Tables,
    database: &Database,
) -> view::Result<()> {
    let dialect = doomed.home.dialect(known.agent.as_deref());
    let (dir, mut users) = (doomed.home.dir_of(Some(&dialect.agent)), HashMap::<String, Vec<_>>::new());
    for (table, column, user) in USERS {
        database.rows(table, &[&format!("{column}?"), user], |row| {
            let job = |user: &String| match table {
                DELIVERIES => doomed.job_of(&dialect.key(user)),
                _ => doomed.job_deleting(dir, user),
            };
            let (peer, user) = (row.text(0), row.text(1).unwrap_or_default());
            peer.into_iter().for_each(|peer| users.entry(peer).or_default().push((job(&user), user.clone())))
        })?;
    }
    let going = doomed
        .keys
        .iter()
        .filter(|(key, _)| known.serves(key.agent()) && doomed.inventory().sessions.contains_key(&key.0));
    let by_key = HashMap::<_, _>::from_iter(going.map(|(key, job)| (key.rest(), *job)));
    database.rows(PEERS, &[ID, "channel?", "account_id?", "kind?", "peer_id?", "thread_id?", "*"], |row| {
        let [id, channel, account, kind, peer, thread] =
            [0, 1, 2, 3, 4, 5].map(|at| row.text(at).unwrap_or_default());
        // The host's own delete leaves no link, and then only the key names the peer.
        let keys = [format!("{channel}:{kind}:{peer}"), format!("{channel}:{account}:{kind}:{peer}")];
        let named =
            keys.iter().filter(|_| thread.is_empty()).find_map(|key| by_key.get(&*key.to_lowercase()));
        let (mut users, names): (Vec<_>, Vec<_>) = users.remove(&id).into_iter().flatten().unzip();
        users.extend(named.filter(|_| names.is_empty()).map(|&job| Some(job)));
        let jobs = Vec::from_iter(BTreeSet::from_iter(users.iter().flatten().copied()));
        if jobs.is_empty() {
            let kept = Kept::at(&database.place, Why::Unproven).in_table(PEERS);
            plan.keep(&row.scan(doomed.needles()).0, kept);
        } else if users.contains(&None) {
            plan.keep(&jobs, Kept::at(&database.place, Why::Shared).in_table(PEERS));
        } else {
            plan.edit_rows(&jobs, Stage::Listing, &database.place, RowEdit::delete(PEERS, ID, &id));
            // A window that gains a peer gains a link too.
            for (table, by, field) in
                USERS.into_iter().filter(|(table, by, _)| by == &ID && database.has(table))
            {
                for &job in &jobs {
                    let (value, allowed) = (id.clone(), Allowed::one_of(names.clone()));
                    plan.assume(job, &database.place, Test::Rows { table, by, value, field, allowed });
                }
            }
        }
    })
}
