from retold.registration.lock_file import read_ledger as read_ledger
