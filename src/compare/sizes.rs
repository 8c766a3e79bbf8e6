//! Reads `--agents` as a list of team sizes.

use std::collections::BTreeSet;

/// More than this would not fit a chart.
const SIZES_MAX: usize = 32;

/// One value of `--agents` for each team to compare, smallest first. Anything but a list of plain
/// numbers is one team, as it is for `simulate`.
pub fn teams(agents: Option<&str>) -> Result<Vec<Option<String>>, String> {
    let Some(list) = agents.filter(|text| text.contains(',') && !text.contains('=')) else {
        return Ok(vec![agents.map(str::to_owned)]);
    };
    // `1,000` and `2,048` must not be read as two sizes each.
    let size = |text: &str| text.parse::<u64>().ok().filter(|_| !text.starts_with('0'));
    let sizes: Option<BTreeSet<_>> = list.split(',').map(str::trim).map(size).collect();
    let sizes = sizes.ok_or_else(|| {
        format!(
            "`{list}` is not a list of team sizes: write whole numbers from 1, as in `3,6,1000`"
        )
    })?;
    if sizes.len() > SIZES_MAX {
        return Err(format!(
            "`--agents` lists more team sizes than the limit of {SIZES_MAX}"
        ));
    }
    Ok(sizes.iter().map(|size| Some(size.to_string())).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<String>, String> {
        Ok(teams(Some(text))?.into_iter().flatten().collect())
    }

    #[test]
    fn a_list_is_put_in_order() {
        assert_eq!(read("12, 3,6,3").unwrap(), ["3", "6", "12"]);
    }

    #[test]
    fn a_team_with_roles_is_no_list() {
        assert_eq!(read("3,reviewer=1").unwrap(), ["3,reviewer=1"]);
    }

    #[test]
    fn what_could_be_misread_is_refused() {
        for text in ["1,000", "2,048", "3,", "3,,6", "0,3", "3,six", "3,-6"] {
            assert!(read(text).is_err(), "{text}");
        }
    }

    #[test]
    fn the_number_of_sizes_is_limited() {
        let list = |sizes: usize| (1..=sizes).map(|size| size.to_string()).collect::<Vec<_>>();
        assert!(read(&list(SIZES_MAX).join(",")).is_ok());
        assert!(read(&list(SIZES_MAX + 1).join(",")).is_err());
    }
}
