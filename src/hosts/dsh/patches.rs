//! Reads DSH's patch files: the home's, each profile's, and those of each profile's bundles.

use saphyr::{Yaml, YamlLoader};
use saphyr_parser::{Event, Parser, ScanError, SpannedEventReceiver};

use crate::hosts::kit::*;

const PATCH: &str = "cordis.patch.yml";
/// These come from DSH's installation, and leave each store in its usual place.
const SHIPPED: &str = "@deepseek-ai/";

/// One value in the `config` of a row.
pub(super) struct Setting {
    pub patch: Place,
    pub id: String,
    /// The row's package. A row that only changes another has none.
    pub name: String,
    pub key: String,
    pub value: String,
    pub is_script: bool,
}

#[derive(Default)]
pub(super) struct Patches {
    pub settings: Vec<Setting>,
    /// The id and package of each row that has both.
    packages: Vec<(String, String)>,
    pub unread: Vec<Unreadable>,
}

impl Patches {
    pub(super) fn read(root: &Place) -> Self {
        let mut patches = Self::default();
        let mut files = vec![root.at(PATCH)];
        let profiles = view::followed(&root.at("profiles"))
            .and_then(|folder| folder.map_or(Ok(Vec::new()), |folder| view::list(&folder)));
        for entry in patches.noting(profiles) {
            let profile = root.at("profiles").listed(entry.name);
            files.push(profile.at(PATCH));
            for bundle in patches.noting(declared(&profile, "profile", "bundles")) {
                files.extend(patches.noting(bundle_patches(&profile, &bundle)));
            }
        }
        for file in files {
            let read = patches.read_file(&file);
            patches.noting(read);
        }
        patches
    }

    /// Whether the setting's row is this plugin's, by its id, its package, or that of the row that it changes.
    pub(super) fn is_of(&self, setting: &Setting, plugin: &str) -> bool {
        setting.id.contains(plugin)
            || setting.name.contains(plugin)
            || self.packages.iter().any(|(id, name)| *id == setting.id && name.contains(plugin))
    }

    fn noting<T: Default>(&mut self, read: view::Result<T>) -> T {
        read.map_err(|error| self.unread.push(error)).unwrap_or_default()
    }

    fn read_file(&mut self, patch: &Place) -> view::Result<()> {
        let Some(bytes) = bytes_of(patch)? else { return Ok(()) };
        let documents = parse(str::from_utf8(without_bom(&bytes)).at(patch)?).at(patch)?;
        let is_list = |node: &Yaml| node.is_sequence() || node.is_badvalue() || text(node) == Some("");
        if !documents.iter().all(is_list) {
            return Err(Unreadable::new(patch, "it is not a list of rows"));
        }
        let mut waiting: Vec<&Yaml> = documents.iter().collect();
        while let Some(node) = waiting.pop() {
            waiting.extend(node.as_sequence().into_iter().flatten());
            waiting.extend(["insert", "config"].map(|key| field(node, key)).into_iter().flatten());
            self.add_row(patch, node);
        }
        Ok(())
    }

    fn add_row(&mut self, patch: &Place, row: &Yaml) {
        let [id, name] = ["id", "name"].map(|key| field(row, key).and_then(text).unwrap_or_default());
        if !id.is_empty() && !name.is_empty() {
            self.packages.push((id.into(), name.into()));
        }
        let Some(config) = field(row, "config") else { return };
        for key in ["root", "path", "dshHome"] {
            // A script in the place of the whole `config` may set any of them.
            let value = field(config, key).or(Some(config).filter(|config| is_script(config)));
            self.settings.extend(value.map(|value| Setting {
                patch: patch.clone(),
                id: id.into(),
                name: name.into(),
                key: key.into(),
                value: text(value).unwrap_or_default().into(),
                is_script: is_script(value),
            }));
        }
    }
}

impl Setting {
    /// `None` if only the running DSH knows: it is a script, or starts at DSH's working directory.
    pub(super) fn path(&self, root: &Place) -> Option<PathBuf> {
        if !self.is_script {
            let is_fixed =
                Path::new(&self.value).has_root() || (self.key == "dshHome" && self.value.starts_with("~/"));
            return expand(&self.value, std::env::home_dir()).filter(|_| is_fixed);
        }
        let arguments = self.value.trim().strip_prefix("dshHomePath(")?.strip_suffix(')')?;
        let mut path = root.path();
        for argument in arguments.split(',').map(str::trim).filter(|argument| !argument.is_empty()) {
            let part = argument.strip_prefix(['\'', '"'])?.strip_suffix(['\'', '"'])?;
            if part.contains(['\'', '"', '\\']) {
                return None;
            }
            path.extend(part.split('/').filter(|name| !name.is_empty()));
        }
        Some(path)
    }
}

fn parse(source: &str) -> Result<Vec<Yaml<'_>>, ScanError> {
    let (mut loader, mut depth) = (YamlLoader::default(), 0);
    // Parsing the scalars would drop the `!!js` tag.
    loader.early_parse(false);
    for parsed in Parser::new_from_str(source) {
        let (event, span) = parsed?;
        match event {
            Event::SequenceStart(..) | Event::MappingStart(..) => depth += 1,
            Event::SequenceEnd | Event::MappingEnd => depth -= 1,
            _ => {}
        }
        if depth > MAX_DEPTH {
            return Err(ScanError::new(span.start, format!("it nests deeper than {MAX_DEPTH}")));
        }
        loader.on_event(event, span);
    }
    loader.error().cloned().map_or_else(|| Ok(loader.into_documents()), Err)
}

fn text<'a>(node: &'a Yaml) -> Option<&'a str> {
    if let Yaml::Representation(text, ..) = node { Some(text) } else { None }
}

fn is_script(node: &Yaml) -> bool {
    matches!(node, Yaml::Representation(_, _, Some(tag)) if tag.suffix == "js")
}

/// A mapping's own value, or one that it merges in.
fn field<'a, 'y>(node: &'a Yaml<'y>, key: &str) -> Option<&'a Yaml<'y>> {
    let own = |key| Some(node.as_mapping()?.iter().find(|(name, _)| text(name) == Some(key))?.1);
    own(key).or_else(|| field(own("<<")?, key))
}

/// The patch files of a bundle, which Node looks for in the profile and in the folders above it.
fn bundle_patches(profile: &Place, bundle: &str) -> view::Result<Vec<Place>> {
    if bundle.starts_with(SHIPPED)
        && !view::may_exist(&profile.outside(&profile.path().join("node_modules").join(bundle)))
    {
        return Ok(Vec::new());
    }
    let missing = |what: &str| Unreadable::new(&profile.at("package.json"), format!("{what} is missing"));
    let above = profile.path();
    let mut packages =
        above.ancestors().take(3).map(|folder| profile.outside(&folder.join("node_modules").join(bundle)));
    let package = packages.find(view::may_exist).ok_or_else(|| missing(&format!("its bundle {bundle}")))?;
    let patch = |file: &String| {
        view::followed(&package.outside(&package.path().join(file)))?
            .ok_or_else(|| missing(&format!("{file} of its bundle {bundle}")))
    };
    declared(&package, "bundle", "patch")?.iter().map(patch).collect()
}

/// The text, or the list of texts, at `dsh.<section>.<key>` in a package's manifest.
fn declared(package: &Place, section: &str, key: &str) -> view::Result<Vec<String>> {
    let manifest = package.at("package.json");
    let Some(bytes) = bytes_of(&manifest)? else { return Ok(Vec::new()) };
    let section = Container::document(&bytes).at(&manifest)?.nested("dsh").nested(section);
    Ok(section.text(key).into_iter().chain(section.nested(key).texts()).collect())
}

/// Settings are only read, so a link to them is followed. pnpm installs a bundle as one.
fn bytes_of(file: &Place) -> view::Result<Option<Vec<u8>>> {
    let Some(file) = view::followed(file)? else { return Ok(None) };
    Ok(view::read(&file, MAX_RECORD_BYTES)?.map(|(bytes, _)| bytes))
}
