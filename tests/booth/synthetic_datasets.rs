//! Small synthetic GEI data sets, in the published layouts.

use gaitbooth::sim::SimulationRng;
use image::GrayImage;
use rand::{RngExt, SeedableRng};

use crate::harness::TestDirectory;

/// Draws a vertical bar whose width in each of 16 horizontal bands depends on `subject`, and whose abdomen widens with
/// `age`. `sequence_index` seeds the noise. A `carrying_label` from 1 to 6 adds a bag at a label-specific height.
pub fn generate_gei(subject: u32, age: u32, sequence_index: u32, carrying_label: u32) -> GrayImage {
    let create_rng = |stream: u32| SimulationRng::seed_from_u64((8 * subject + stream).into());
    let mut subject_rng = create_rng(0);
    let mut noise_rng = create_rng(1 + sequence_index);
    let half_widths: Vec<f32> = (0..16)
        .map(|_| subject_rng.random_range(8.0..12.0) + noise_rng.random_range(0.0..0.4))
        .collect();
    let bag_width = noise_rng.random_range(8..14);
    GrayImage::from_fn(88, 128, |x, y| {
        let abdomen_depth = if (48..80).contains(&y) { age as f32 / 6.0 } else { 0.0 };
        let is_bag = carrying_label > 0 && (y / 20 + 1 == carrying_label) && (62..62 + bag_width).contains(&x);
        let coverage = (half_widths[y as usize / 8] + abdomen_depth - (x as f32 - 36.0).abs()) / 4.0;
        let level = if is_bag {
            255
        } else {
            (255.0 * coverage.clamp(0.0, 1.0)) as u8
        };
        [level].into()
    })
}

pub fn compute_subject_age(subject: u32) -> u32 {
    2 + subject * 37 % 71
}

impl TestDirectory {
    pub fn write_image(&self, name: &str, image: impl Into<image::DynamicImage>) {
        std::fs::create_dir_all(self.resolve_path(name).parent().unwrap()).unwrap();
        image.into().save(self.resolve_path(name)).unwrap();
    }

    /// Writes an OULP-Age data set to `set`, without split lists.
    pub fn with_age_dataset(subject_count: u32) -> Self {
        let directory = Self::new();
        let mut table = "ID,Age,Gender\n".to_owned();
        for subject in 1..=subject_count {
            directory.write_image(
                &format!("set/GEI/{subject:08}.png"),
                generate_gei(subject, compute_subject_age(subject), 0, 0),
            );
            let gender = if subject.is_multiple_of(2) { "M" } else { "F" };
            table += &format!("{subject:08},{},{gender}\n", compute_subject_age(subject));
        }
        directory.write_file("set/Age_gender_info.csv", table);
        directory
    }

    /// Writes an OULP-Bag data set to `set`, without split lists. Subjects cycle through the seven carrying labels.
    pub fn with_bag_dataset(subject_count: u32) -> Self {
        let directory = Self::new();
        let mut table = "0: No\r\n1: Yes\r\nSubject_id,A1,A2,A3,NoCO,FrCO,BaCO,SmCO,SbCO,MuCO,CpCO\r\n".to_owned();
        for subject in 1..=subject_count {
            for sequence_index in 1..=3 {
                directory.write_image(
                    &format!("set/GEI/{subject:05}/{subject:05}_A{sequence_index}.png"),
                    generate_gei(
                        subject,
                        20,
                        sequence_index,
                        if sequence_index == 1 { subject % 7 } else { 0 },
                    ),
                );
            }
            let label_cells: String = (0..7)
                .map(|label| if label == subject % 7 { ",1" } else { ",0" })
                .collect();
            table += &format!("{subject:05},1,1,1{label_cells}\r\n");
        }
        directory.write_file("set/id_list.csv", table);
        directory
    }
}
