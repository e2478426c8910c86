//! A profile as JSON.

use serde::Serialize;
use serde_json::{Map, Value};

use super::Profile;

/// The version that this release writes. It reads that and every earlier one.
const VERSION: u64 = 1;

/// Why a text is no profile. The message names the field at fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(String);

impl Profile {
    /// Reads a profile. A field that is left out has the default profile's value.
    ///
    /// ```
    /// # use spv2ir_passes::Profile;
    /// let profile = Profile::from_json(r#"{"version": 1, "arithmetic": {"int64": false}}"#)?;
    /// assert!(!profile.arithmetic.int64);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// The text is not JSON, its version is newer, or a field is unknown or has the wrong type.
    pub fn from_json(text: &str) -> Result<Self, ParseError> {
        let mut plain = text.trim_start_matches('\u{feff}').to_owned();
        json_strip_comments::strip(&mut plain)
            .map_err(|_| ParseError("a comment in the profile is malformed".into()))?;
        let mut fields: Map<String, Value> = serde_json::from_str(&plain)
            .map_err(|error| ParseError(format!("a profile is a JSON object: {error}")))?;
        // The version comes first, since a newer file's fields would only confuse.
        if let Some(version) = fields.remove("version")
            && !version.as_u64().is_some_and(|it| (1..=VERSION).contains(&it))
        {
            let problem = format!("this release reads versions up to {VERSION}, and not {version}");
            return Err(ParseError(format!("version: {problem}")));
        }
        serde_path_to_error::deserialize(Value::Object(fields))
            .map_err(|error| ParseError(format!("{}: {}", error.path(), error.inner())))
    }

    /// Writes every field, and the version.
    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct File<'p> {
            version: u64,
            #[serde(flatten)]
            profile: &'p Profile,
        }
        let file = File { version: VERSION, profile: self };
        serde_json::to_string_pretty(&file).unwrap_or_default() + "\n"
    }
}
