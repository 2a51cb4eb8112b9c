"""The paper's model and the Lüders rule in other libraries, sharing no code with noe_ref."""
