//! A list for each of many numbers, in two allocations.

#[derive(Debug, Default)]
pub struct Lists<T> {
    starts: Vec<u32>,
    pub all: Vec<T>,
}

impl<T: Copy + Default> Lists<T> {
    /// From values with the numbers of their lists. Each list has its values in reverse.
    #[inline]
    pub fn new(count: usize, values: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let (mut starts, mut end) = (vec![0u32; count + 1], 0);
        values.clone().for_each(|(list, _)| starts[list as usize] += 1);
        for start in &mut starts {
            end += *start;
            *start = end;
        }
        let mut all = vec![T::default(); end as usize];
        values.for_each(|(list, value)| {
            starts[list as usize] -= 1;
            all[starts[list as usize] as usize] = value;
        });
        Self { starts, all }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn of(&self, list: u32) -> &[T] {
        &self.all[self.starts[list as usize] as usize..self.starts[list as usize + 1] as usize]
    }

    #[inline]
    pub fn of_mut(&mut self, list: u32) -> &mut [T] {
        &mut self.all[self.starts[list as usize] as usize..self.starts[list as usize + 1] as usize]
    }
}
