// Spends its time in CountPrimes, until it is killed.
static class Work {
    static int result;

    static int CountPrimes(int limit) {
        int count = 0;
        for (int number = 2; number < limit; number++) {
            int divisor = 2;
            while (divisor * divisor <= number && number % divisor != 0) divisor++;
            if (divisor * divisor > number) count++;
        }
        return count;
    }

    static void Main() {
        System.Console.WriteLine("ready");
        while (true) result += CountPrimes(5000);
    }
}
