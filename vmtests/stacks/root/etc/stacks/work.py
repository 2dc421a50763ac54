"""Spends its time in count_primes, until it is killed."""


def count_primes(limit: int) -> int:
    count = 0
    for number in range(2, limit):
        divisor = 2
        while divisor * divisor <= number and number % divisor != 0:
            divisor += 1
        count += divisor * divisor > number
    return count


print("ready", flush=True)
while True:
    count_primes(2000)
