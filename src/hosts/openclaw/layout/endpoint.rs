//! Where this home's gateway listens, and what it takes to be let in.

use serde_json::{Value, json};

use super::variables::Variables;
use super::{Config, Gateway, LOCKS, Reach, StoredPath, config_file};
use crate::hosts::kit::*;

const DEFAULT_PORT: u64 = 18789;
const ADMIN: &str = "operator.admin";

/// The error is a clause that says why not. It never quotes the config.
pub(crate) fn endpoint(roots: &Roots) -> Result<Endpoint, String> {
    let ((config, _), scope) = (Config::read(roots), Reach::new(roots));
    let locks = Gateway::find(roots, &scope, &config, &Context::default()).locks;
    let (pid, port) = locks
        .iter()
        .find_map(|lock| listener(lock, roots, &scope))
        .ok_or("no gateway of this home is running, or it keeps its lock in another temp folder")?;

    let file = roots.root.outside(&config.path);
    let settings = config_file::read_sections(&file, &["$include", "gateway", "env"])
        .map_err(|_| format!("{file} or a file that it includes cannot be read"))?;
    let variables =
        Variables::read(&roots.root, Vec::new(), &settings["env"]).map_err(|_| "its .env cannot be read")?;
    let variable = |name: &str| variables.expand(&format!("${{{name}}}")).ok();
    let gateway = &settings["gateway"];
    if gateway["tls"]["enabled"] == true {
        return Err("it takes only TLS, which is not supported".into());
    }
    // Before 2026.7 the lock has no port.
    let port = port.or_else(|| variable("OPENCLAW_GATEWAY_PORT")?.parse().ok()).or(gateway["port"].as_u64());
    let port = port.unwrap_or(DEFAULT_PORT).try_into().map_err(|_| "its port is not valid")?;

    // As in the host, the config comes before the environment.
    let credential = |kind: &'static str| {
        let configured = match &gateway["auth"][kind] {
            Value::String(text) => variables.expand(text.trim()).ok(),
            secret if secret["source"] == "env" => secret["id"].as_str().and_then(variable),
            _ => None,
        };
        let of_environment = || variable(&format!("OPENCLAW_GATEWAY_{}", kind.to_uppercase()));
        Some((kind, configured.filter(|it| !it.is_empty()).or_else(of_environment)?))
    };
    let missing = |kind: &str| {
        format!("its {kind} is neither in its config nor in OPENCLAW_GATEWAY_{}", kind.to_uppercase())
    };
    let credential = match gateway["auth"]["mode"].as_str() {
        Some("none") => None,
        Some("token") => Some(credential("token").ok_or_else(|| missing("token"))?),
        Some(_) => Some(credential("password").ok_or_else(|| missing("password"))?),
        None => Some(credential("password").or_else(|| credential("token")).ok_or_else(|| missing("token"))?),
    };
    let hello = hello(credential.as_ref());
    let root = roots.root.clone();
    let objection = Box::new(move |welcome: &Value| objection(&root, welcome));
    Ok(Endpoint { pid, port, hello, objection, secret: credential.map(|(_, secret)| secret) })
}

/// The process and port in a live lock, if that proves more than that a gateway may be running here.
fn listener(lock: &Place, roots: &Roots, scope: &Reach) -> Option<(u32, Option<u64>)> {
    let (bytes, _) = view::read(lock, MAX_RECORD_BYTES).ok()??;
    let fields = Container::head(&bytes);
    let path = |field: &str| StoredPath::absolute(&fields.text(field)?);
    // The shell's own config path may be anywhere. The lock is then named for it.
    let is_chosen = |config: &StoredPath| {
        let chosen = setting("OPENCLAW_CONFIG_PATH").and_then(|it| StoredPath::absolute(&it));
        roots.is_default_root && chosen.as_ref() == Some(config)
    };
    let names_root = match path("stateDir") {
        Some(root) => scope.is_our_root(&root),
        None => path("configPath").is_some_and(|it| is_chosen(&it) || scope.is_our_root(&it.join(".."))),
    };
    // Anyone can leave a lock in the temp directory.
    let owner = |folder: &Path| Some(owner_id(&Folder::open(&Place::read_only(folder)).ok()??.dir));
    let is_trusted = [owner(&roots.root.path())?, Some(0)].contains(&owner(lock.path().parent()?)?);
    // A repair holds the same lock, and does not listen.
    let is_gateway = fields.text("role").is_none_or(|role| role == "gateway");
    (names_root && is_trusted && is_gateway).then_some((LOCKS.owner(&bytes)?.pid, fields.number("port")))
}

fn objection(root: &Place, welcome: &Value) -> Option<String> {
    // In 2026.7 a lock names only a config, which two homes can share.
    let served = welcome["snapshot"]["stateDir"].as_str();
    if served.is_some_and(|served| !view::is_same_folder(root, Path::new(served))) {
        return Some("it serves another home".into());
    }
    let granted = welcome["auth"]["scopes"].as_array()?;
    (!granted.contains(&ADMIN.into())).then(|| format!("it does not grant {ADMIN}"))
}

/// A local back end needs no device key, so nothing is paired and the home gains no record of us.
fn hello(credential: Option<&(&str, String)>) -> HostCall {
    let (version, platform) = (env!("CARGO_PKG_VERSION"), std::env::consts::OS);
    let client = json!({
        "id": "gateway-client", "mode": "backend", "displayName": "session-delete",
        "version": version, "platform": platform,
    });
    let params = [
        ("minProtocol", json!(3)),
        ("maxProtocol", json!(4)),
        ("client", client),
        ("role", json!("operator")),
        ("scopes", json!([ADMIN])),
    ];
    let auth = credential.map(|(kind, secret)| ("auth", json!({*kind: secret})));
    let params = params.into_iter().chain(auth).map(|(name, value)| (name.into(), value)).collect();
    HostCall { method: "connect".into(), params }
}
