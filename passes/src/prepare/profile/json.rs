//! A profile as JSON.

use std::fmt;

use serde::de::{self, DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use super::Profile;

/// The version that this release writes. It reads that and every earlier one.
const VERSION: u64 = 1;

/// Why a text is no profile. The message names the field at fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(String);

/// A profile or a job with spaces in place of its byte-order mark, its comments and its trailing
/// commas, so every byte keeps its offset. There is none if a comment is malformed.
#[doc(hidden)]
pub fn plain_json(text: &str) -> Option<String> {
    let body = text.trim_start_matches('\u{feff}');
    let mut plain = " ".repeat(text.len() - body.len()) + body;
    json_strip_comments::strip(&mut plain).ok().map(|()| plain)
}

/// Reads a `T` whose integers may have a point, as some writers give every number one.
#[doc(hidden)]
pub fn whole<'de, D: Deserializer<'de>, T: DeserializeOwned>(from: D) -> Result<T, D::Error> {
    let mut value = Value::deserialize(from)?;
    drop_points(&mut value);
    T::deserialize(value).map_err(de::Error::custom)
}

/// Past 2^53 a float may have lost digits, and an integer has no negative zero. The JSON parser
/// bounds the depth.
fn drop_points(value: &mut Value) {
    let is_exact = |&x: &f64| x.abs() < 2f64.powi(53) && (x as i64 as f64).total_cmp(&x).is_eq();
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_points),
        Value::Object(fields) => fields.values_mut().for_each(drop_points),
        _ => value.as_f64().filter(is_exact).into_iter().for_each(|x| *value = (x as i64).into()),
    }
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
        let plain = plain_json(text)
            .ok_or_else(|| ParseError("a comment in the profile is malformed".into()))?;
        let mut fields: Map<String, Value> = serde_json::from_str(&plain)
            .map_err(|error| ParseError(format!("a profile is a JSON object: {error}")))?;
        serde_json::from_str::<UniqueKeys>(&plain)
            .map_err(|error| ParseError(error.to_string()))?;
        fields.values_mut().for_each(drop_points);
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
