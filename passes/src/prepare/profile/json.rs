//! A profile as JSON.

use std::fmt;

use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use super::Profile;

/// The version that this release writes. It reads that and every earlier one.
const VERSION: u64 = 1;

/// Why a text is no profile. The message names the field at fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(String);

/// A profile or a job with spaces in place of its byte-order mark, its comments and the `.0` of its
/// whole numbers, so every byte keeps its offset. The values of the fields in `floats` keep their
/// points. There is none if a comment is malformed.
#[doc(hidden)]
pub fn plain_json(text: &str, floats: &[&str]) -> Option<String> {
    let body = text.trim_start_matches('\u{feff}');
    let mut stripped = " ".repeat(text.len() - body.len()) + body;
    json_strip_comments::strip(&mut stripped).ok()?;
    let (mut plain, mut is_in_string) = (String::with_capacity(text.len()), false);
    let is_separator = |it: char| it.is_ascii_whitespace() || "\",:[]{}".contains(it);
    let (mut string, mut field) = ("", "");
    for piece in stripped.split_inclusive(is_separator) {
        let word = piece.trim_end_matches(is_separator);
        if is_in_string {
            string = word;
        } else if piece.ends_with(':') {
            field = string;
        }
        let kept = if is_in_string || floats.contains(&field) { word } else { without_point(word) };
        plain.extend([kept, &" ".repeat(word.len() - kept.len()), &piece[word.len()..]]);
        let is_escaped = (word.len() - word.trim_end_matches('\\').len()) % 2 == 1;
        is_in_string ^= piece.ends_with('"') && !is_escaped;
    }
    Some(plain)
}

/// Past 15 digits a float may have lost some, and an integer has no negative zero.
fn without_point(word: &str) -> &str {
    let is_exact = |whole: &str| whole.len() <= 15 && whole != "-0" && whole.parse::<i64>().is_ok();
    let whole = word.trim_end_matches('0').strip_suffix('.').filter(|_| word.ends_with('0'));
    whole.filter(|whole| is_exact(whole)).unwrap_or(word)
}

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
    /// The text is not JSON, its version is newer, or a field is unknown, is repeated, or has
    /// a wrong type or value.
    pub fn from_json(text: &str) -> Result<Self, ParseError> {
        let plain = plain_json(text, &[])
            .ok_or_else(|| ParseError("a comment in the profile is malformed".into()))?;
        let mut fields: Map<String, Value> = serde_json::from_str(&plain)
            .map_err(|error| ParseError(format!("a profile is a JSON object: {error}")))?;
        serde_json::from_str::<UniqueKeys>(&plain)
            .map_err(|error| ParseError(error.to_string()))?;
        // The version comes first, since a newer file's fields would only confuse.
        if let Some(version) = fields.remove("version")
            && !version.as_u64().is_some_and(|it| (1..=VERSION).contains(&it))
        {
            let problem = format!("this release reads versions up to {VERSION}, and not {version}");
            return Err(ParseError(format!("version: {problem}")));
        }
        let fields = Value::Object(fields);
        check_objects(&fields, &serde_json::to_value(Self::default()).unwrap_or_default())
            .map_err(|path| ParseError(format!("{path}: expected an object")))?;
        let profile: Self = serde_path_to_error::deserialize(fields)
            .map_err(|error| ParseError(format!("{}: {}", error.path(), error.inner())))?;
        profile.check_ranges().map_err(ParseError)?;
        Ok(profile)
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

/// Gives the path of a list that stands for an object, which serde would read by position.
fn check_objects(given: &Value, default: &Value) -> Result<(), String> {
    let mut objects = default.as_object().into_iter().flatten().filter(|(_, it)| it.is_object());
    objects.try_for_each(|(key, default)| match given.get(key) {
        Some(Value::Array(_)) => Err(key.clone()),
        Some(given) => check_objects(given, default).map_err(|path| format!("{key}.{path}")),
        None => Ok(()),
    })
}

/// Any JSON in which no object repeats a key. Otherwise the last would silently win.
struct UniqueKeys;

impl<'de> Deserialize<'de> for UniqueKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

macro_rules! leaves {
    ($($visit:ident($($ty:ty)?))*) => {$(
        fn $visit<E>(self $(, _: $ty)?) -> Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'de> Visitor<'de> for UniqueKeys {
    type Value = Self;

    leaves!(visit_unit() visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64) visit_str(&str));

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self, A::Error> {
        let mut keys = hashbrown::HashSet::new();
        while let Some((key, Self)) = entries.next_entry::<String, Self>()? {
            if let Some(key) = keys.replace(key) {
                return Err(de::Error::custom(format_args!("the field {key:?} is given twice")));
            }
        }
        Ok(self)
    }
}
