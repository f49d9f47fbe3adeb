"""The usual lines of each statement in the US GAAP and IFRS taxonomies, for a filing that gives no order."""

from collections.abc import Collection

from kit.documents.xbrl.linkbases import Presented

_STANDARD_PREFIXES = ("us-gaap", "ifrs-full")
_PRETAX = "IncomeLossFromContinuingOperationsBeforeIncomeTaxes"
# One line of a statement each, with its concepts, the best first. A minus marks a payment.
_LINES = {
    "income": f"""
        Revenues RevenuesNetOfInterestExpense RevenueFromContractWithCustomerExcludingAssessedTax \
            RevenueFromContractWithCustomerIncludingAssessedTax SalesRevenueNet Revenue
        CostOfRevenue CostOfGoodsAndServicesSold CostOfGoodsSold CostOfSales
        GrossProfit
        InterestAndDividendIncomeOperating
        InterestIncomeExpenseNet
        NoninterestIncome
        NoninterestExpense
        PremiumsEarnedNet
        PolicyholderBenefitsAndClaimsIncurredNet
        ResearchAndDevelopmentExpense ResearchAndDevelopmentExpenseExcludingAcquiredInProcessCost
        SellingGeneralAndAdministrativeExpense
        SellingAndMarketingExpense DistributionCosts
        GeneralAndAdministrativeExpense AdministrativeExpense
        CostsAndExpenses BenefitsLossesAndExpenses OperatingExpenses
        OperatingIncomeLoss ProfitLossFromOperatingActivities
        InvestmentIncomeInterest FinanceIncome
        InterestExpense InterestExpenseNonoperating FinanceCosts
        OtherNonoperatingIncomeExpense
        NonoperatingIncomeExpense
        {_PRETAX}ExtraordinaryItemsNoncontrollingInterest \
            {_PRETAX}MinorityInterestAndIncomeLossFromEquityMethodInvestments ProfitLossBeforeTax
        IncomeTaxExpenseBenefit IncomeTaxExpenseContinuingOperations
        IncomeLossFromEquityMethodInvestments
        IncomeLossFromDiscontinuedOperationsNetOfTax ProfitLossFromDiscontinuedOperations
        ProfitLoss
        NetIncomeLossAttributableToNoncontrollingInterest ProfitLossAttributableToNoncontrollingInterests
        NetIncomeLoss ProfitLossAttributableToOwnersOfParent
        EarningsPerShareBasic EarningsPerShareBasicAndDiluted BasicEarningsLossPerShare
        EarningsPerShareDiluted DilutedEarningsLossPerShare
        WeightedAverageNumberOfSharesOutstandingBasic WeightedAverageShares
        WeightedAverageNumberOfDilutedSharesOutstanding AdjustedWeightedAverageShares
    """,
    "balance": """
        CashAndCashEquivalentsAtCarryingValue CashAndCashEquivalents CashAndDueFromBanks Cash
        ShortTermInvestments MarketableSecuritiesCurrent AvailableForSaleSecuritiesCurrent
        AccountsReceivableNetCurrent ReceivablesNetCurrent TradeAndOtherCurrentReceivables
        InventoryNet Inventories
        PrepaidExpenseAndOtherAssetsCurrent OtherAssetsCurrent OtherCurrentAssets
        AssetsCurrent CurrentAssets
        LongTermInvestments MarketableSecuritiesNoncurrent
        PropertyPlantAndEquipmentNet PropertyPlantAndEquipment \
            PropertyPlantAndEquipmentAndFinanceLeaseRightOfUseAssetAfterAccumulatedDepreciationAndAmortization
        OperatingLeaseRightOfUseAsset RightofuseAssets
        Goodwill
        IntangibleAssetsNetExcludingGoodwill IntangibleAssetsOtherThanGoodwill
        OtherAssetsNoncurrent OtherNoncurrentAssets
        Assets
        AccountsPayableCurrent AccountsPayableTradeCurrent TradeAndOtherCurrentPayables
        AccruedLiabilitiesCurrent
        ContractWithCustomerLiabilityCurrent DeferredRevenueCurrent
        OtherLiabilitiesCurrent OtherCurrentLiabilities
        LiabilitiesCurrent CurrentLiabilities
        Deposits
        LongTermDebtNoncurrent LongTermDebtAndCapitalLeaseObligations LongtermBorrowings
        OperatingLeaseLiabilityNoncurrent NoncurrentLeaseLiabilities
        OtherLiabilitiesNoncurrent OtherNoncurrentLiabilities
        Liabilities
        CommonStocksIncludingAdditionalPaidInCapital CommonStockValue IssuedCapital
        -TreasuryStockValue -TreasuryStockCommonValue -TreasuryShares
        AdditionalPaidInCapital AdditionalPaidInCapitalCommonStock SharePremium
        RetainedEarningsAccumulatedDeficit RetainedEarnings
        AccumulatedOtherComprehensiveIncomeLossNetOfTax OtherReserves
        StockholdersEquity EquityAttributableToOwnersOfParent
        MinorityInterest NoncontrollingInterests
        StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest Equity
        LiabilitiesAndStockholdersEquity EquityAndLiabilities
    """,
    "cash_flow": """
        ProfitLoss NetIncomeLoss
        DepreciationDepletionAndAmortization DepreciationAmortizationAndAccretionNet \
            DepreciationAndAmortization AdjustmentsForDepreciationAndAmortisationExpense
        ShareBasedCompensation AdjustmentsForSharebasedPayments
        DeferredIncomeTaxExpenseBenefit
        -IncreaseDecreaseInAccountsReceivable
        -IncreaseDecreaseInInventories
        IncreaseDecreaseInAccountsPayable
        NetCashProvidedByUsedInOperatingActivities CashFlowsFromUsedInOperatingActivities \
            NetCashProvidedByUsedInOperatingActivitiesContinuingOperations
        -PaymentsToAcquirePropertyPlantAndEquipment -PaymentsToAcquireProductiveAssets \
            -PurchaseOfPropertyPlantAndEquipmentClassifiedAsInvestingActivities
        -PaymentsToAcquireBusinessesNetOfCashAcquired
        NetCashProvidedByUsedInInvestingActivities CashFlowsFromUsedInInvestingActivities \
            NetCashProvidedByUsedInInvestingActivitiesContinuingOperations
        ProceedsFromIssuanceOfLongTermDebt ProceedsFromBorrowingsClassifiedAsFinancingActivities
        -RepaymentsOfLongTermDebt -RepaymentsOfBorrowingsClassifiedAsFinancingActivities
        -PaymentsForRepurchaseOfCommonStock -PaymentsToAcquireOrRedeemEntitysShares
        -PaymentsOfDividendsCommonStock -PaymentsOfDividends -DividendsPaidClassifiedAsFinancingActivities
        NetCashProvidedByUsedInFinancingActivities CashFlowsFromUsedInFinancingActivities \
            NetCashProvidedByUsedInFinancingActivitiesContinuingOperations
    """,
}


def standard_concepts(kind: str) -> list[str]:
    return [f"{prefix}:{name.lstrip('-')}" for name in _LINES[kind].split() for prefix in _STANDARD_PREFIXES]


def standard_presentation(kind: str, concepts: Collection[str]) -> list[Presented]:
    """The usual lines that the filing has one of `concepts` for."""
    lines = []
    for line in _LINES[kind].splitlines():
        choices = (
            Presented(f"{prefix}:{name.lstrip('-')}", "negatedLabel" if name[0] == "-" else "label", ())
            for name in line.split()
            for prefix in _STANDARD_PREFIXES
        )
        lines += [choice for choice in choices if choice.concept in concepts][:1]
    return lines
