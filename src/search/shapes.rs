//! Well-known shapes of keys and tokens. Each has a prefix of its issuer's, so ordinary text has none.

/// `T` is a letter of a token, and `A` a letter or a digit.
const SHAPES: [&str; 27] = [
    // OpenAI, Anthropic, DeepSeek, OpenRouter, Moonshot and many who copy them
    "sk-T{20,}",
    // Stripe
    "(?:[sr]k_(?:live|test)|whsec)_A{20,}",
    // Google: API keys, access tokens and client secrets
    "AIzaT{35}",
    r"ya29\.T{30,}",
    "GOCSPX-T{28}",
    // AWS and Alibaba Cloud: key ids. Their secret halves have no shape
    r"(?:AKIA|ASIA)[0-9A-Z]{16}\b",
    r"LTAIA{16,20}\b",
    // GitHub and GitLab
    "gh[pousr]_A{36,}",
    "github_pat_T{50,}",
    r"gl(?:pat|ptt|rt|dt)-T{20,}(?:\.A{2}\.A{9})?",
    // Slack, and its and Discord's webhooks
    "(?:xox[abeprs]|xapp)-T{20,}",
    r"https://hooks\.slack\.com/services/A{8,}/A{8,}/A{20,}",
    r"https://discord(?:app)?\.com/api/webhooks/[0-9]{17,}/T{60,}",
    // Telegram's bots
    "(?:bot)?[0-9]{8,10}:AAT{33}",
    // Hugging Face, Groq, xAI, Perplexity, Replicate, NVIDIA and Tavily
    "(?:hf|gsk|r8)_A{30,}",
    "(?:xai|pplx|nvapi|tvly)-T{30,}",
    // npm, PyPI and Docker Hub
    "npm_A{36}",
    "pypi-AgET{50,}",
    "dckr_pat_T{27,}",
    // SendGrid, Shopify, DigitalOcean, Linear and Notion
    r"SG\.T{22}\.T{43}",
    "shp(?:at|ca|pa|ss)_A{32}",
    "do[opr]_v1_A{64}",
    "(?:lin_api|ntn)_A{40,}",
    // Tailscale and age
    "tskey-T{30,}",
    "AGE-SECRET-KEY-1A{58}",
    // A JSON Web Token
    r"eyJT{10,}\.eyJT{10,}\.T{16,}",
    // A private key in PEM. Between its borders, only lines of it: a mention of them takes no prose along.
    r"-----BEGIN [0-9A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr])+(?:[\w-]+: [\w,-]+\s+)*[0-9A-Za-z+/]{40}(?:[0-9A-Za-z+/=\s]|\\[nr])*-----END [0-9A-Z ]*PRIVATE KEY(?: BLOCK)?-----",
];

/// A match may begin with an escape such as `\n`, after which no word seems to begin.
pub(super) fn source() -> String {
    let (pem, tokens) = SHAPES.split_last().expect("there are shapes");
    let tokens = tokens.join("|").replace("T{", "[0-9A-Za-z_-]{").replace("A{", "[0-9A-Za-z]{");
    format!(r"(?-u)(?:\b|\\[nrt])(?:{tokens})|{pem}")
}

/// Where the key begins in a match. `None` for a placeholder or a name in words, such as `sk-your-api-key-goes-here`.
pub(super) fn start_of_key(found: &[u8]) -> Option<usize> {
    let start = if found.starts_with(b"\\") { 2 } else { 0 };
    let start = start + if found[start..].starts_with(b"bot") { 3 } else { 0 };
    let is_random = |word: &[u8]| {
        let kinds = [u8::is_ascii_digit, u8::is_ascii_uppercase, u8::is_ascii_lowercase];
        word.len() >= 12 && kinds.iter().filter(|is_kind| word.iter().any(is_kind)).count() > 1
    };
    let is_id = found[start..].iter().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit());
    (is_id || found[start..].split(|it| !it.is_ascii_alphanumeric()).any(is_random)).then_some(start)
}
